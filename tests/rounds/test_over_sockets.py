import json

import tomli_w


def test_two_models_and_simulated_people_run_to_the_rounds_own_stop_and_its_report(scaled):
    systems = ["human", "extractive", {"name": "twin", "wizard": "extractive"}]
    plan = {"name": "trial", "systems": systems, "tolerance": 1.5, "min_turns": 1}
    (scaled.folder / "round.toml").write_text(tomli_w.dumps(plan | {"practice": False}))
    scaled.run("round", "create", "round.toml")
    scaled.run("round", "launch", "trial")
    figures = scaled.simulate("trial", "--dialogues", 200, "--concurrent", 10)
    assert figures["lost"] == 0 and 30 <= figures["completed"] < 60

    report = json.loads(scaled.run("round", "report", "trial", "--simulated", "--json"))
    assert report["over"] and report["ranking"]
    assert report["measures"]["engagement"]["systems"].keys() == {"human", "extractive", "twin"}
    assert json.loads(scaled.run("round", "report", "trial", "--json"))["measures"] == {}
    rows = json.loads(scaled.run("study", "payments", "trial", "--simulated", "--json"))
    assert all(row["outcome"] for row in rows)
