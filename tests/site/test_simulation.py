def test_simulated_pairs_lose_nothing_and_stay_out_of_the_export(site):
    name, _ = site.study()
    figures = site.simulate(name, "--dialogues", 6, "--concurrent", 3)
    counts = [figures[key] for key in ("arrivals", "completed", "lost", "duplicated")]
    assert counts == [12, 6, 0, 0]
    assert 0 < figures["message_ms"]["p50"] <= figures["panel_ms"]["p99"]
    assert site.export(name) == []
    assert [len(one["turns"]) for one in site.export(name, "--simulated")] == [10] * 6


def test_dropouts_leave_partial_dialogues_and_none_running(embedded):
    name, _ = embedded.study(wizard="extractive")
    assert embedded.simulate(name, "--dialogues", 6, "--dropout", 0.5)["completed"] == 3
    endings = sorted(one["ending"] for one in embedded.export(name, "--simulated"))
    assert endings == ["completed"] * 3 + ["left"] * 3
