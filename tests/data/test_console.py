from collections import Counter

from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from tests.data.made import bring, dialogue, written
from wizardlab.console.data import plots


def test_the_list_searches_filters_and_pages(imported, admin_client, monkeypatch):
    def found(**query):
        answer = admin_client.get(reverse("study-dialogues", args=[imported.pk]), query)
        return [row.extra["id"] for row, _ in answer.context.get("rows", ())], answer.text

    monkeypatch.setattr("wizardlab.console.data.dialogues.PER_PAGE", 20)
    assert (len(found()[0]), found(page=3)[0], found(page="x")[0][0]) == (20, ["d0"], "d40")
    ids, text = found(search="QUOTED")
    assert ids == ["d40"] and "a &quot;quoted&quot;; word" in text
    assert found(search="topic 3", system="robot", min_rating=3)[0] == ["d17", "d3"]
    assert "No dialogue matches" in found(cohort="simulated", complete="on")[1]
    assert "Enter a valid date" in found(since="soon")[1]
    assert "Null characters" in found(search="\0")[1]


def test_the_replay_shows_each_turn_with_the_panel_of_its_time(sample, admin_client, tmp_path):
    texts = ["<script>one</script>", "Reply one", "Question two", "Reply two"]
    one = dialogue(2, texts=texts, unanswered_panel=dialogue(9).turns[0].panel)
    study, _ = bring("s", written("jsonl", [one], tmp_path))
    url = reverse("dialogue", args=[study.dialogues.get().pk])
    pages = {turn: admin_client.get(url, {"turn": turn}).text for turn in (1, 2, 4, 5, "x")}
    assert "no panel so far" in pages[1] and "<script>one" not in pages[1]
    assert (
        "Hit 2.1.0" in pages[2] and "Hit 2.3.0" not in pages[2] and "Question two" not in pages[2]
    )
    assert 'picked" dir="auto">Hit 2.1.0 comes second.' in pages[2]
    assert "Hit 2.3.2" in pages[4] and "sentence picked" not in pages[4]
    assert "Hit 9.0.2" in pages[5] and "No reply followed" in pages[5]
    assert "Reply two" in pages["x"] and "Engagement" in pages["x"]


def test_the_plots_count_what_is_stored(sample, admin_client, tmp_path):
    study, _ = bring("s", written("jsonl", [dialogue(2), dialogue(4, length=4)], tmp_path))
    url = reverse("study-plots", args=[study.pk])
    found = {plot.title: plot for plot in admin_client.get(url).context["plots"]}
    bars = {title: {k: n for k, n in plot.bars if n} for title, plot in found.items()}
    assert bars == {
        "Length in turns": {"4": 1, "6": 1},
        "Topics": {"Topic 2": 1, "Topic 4": 1},
        "Rank of the picked passage": {"1": 1},
        "Source of the sentence": {"The topic": 2, "Apprentice's message": 1, "No sentence": 2},
        "Seconds a turn: Apprentice": {"0–5": 5},
        "Seconds a turn: Wizard": {"0–5": 4, "5–10": 1},
        "Ratings: engagement": {"3": 1, "5": 1},
    }
    assert found["Source of the sentence"].caption.startswith("40% ")
    assert not admin_client.get(url, {"cohort": "simulated"}).context["plots"]
    type(study).objects.update(kind="round")
    assert "Ratings" not in admin_client.get(url).text


@given(st.lists(st.integers(-500, 500), min_size=1))
def test_a_histogram_has_few_bars_and_loses_no_value(values):
    bars = plots.histogram(Counter(values))
    assert len(bars) <= plots.MOST_BARS and sum(count for _, count in bars) == len(values)


def test_a_researcher_opens_only_the_studies_given(imported, client, django_user_model):
    client.force_login(user := django_user_model.objects.create_user("ada"))
    urls = [
        reverse(f"study-{name}", args=[imported.pk]) for name in ("dialogues", "export", "plots")
    ]
    urls.append(reverse("dialogue", args=[imported.dialogues.first().pk]))
    assert {client.get(url).status_code for url in urls} == {404}
    assert client.post(urls[1], {"format": "jsonl"}).status_code == 404
    imported.researchers.add(user)
    assert {client.get(url).status_code for url in urls} == {200}
