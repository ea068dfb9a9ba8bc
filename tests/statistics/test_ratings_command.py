import json

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.ratings import finds_any, shuffled
from evaluation.statistics.ratings import read_ratings
from evaluation.statistics.scale import FIVE_POINTS, parse_scale
from inference.errors import InputError
from wizardlab.commands.ratings import ratings

HEADER = "dialogue,system,rater,measure,score\n"
CLEAN = HEADER + "1,A,p,fun,4\n2,B,p,fun,2.5\n3,A,q,fun,5\n4,B,q,fun,3\n5,A,r,fun,4\n"


def run(path, *options):
    return CliRunner().invoke(ratings, ["analyse", str(path), *options], catch_exceptions=False)


def measures(path, *options):
    return json.loads(run(path, "--json", *options).stdout)["measures"]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "ratings.csv").write_bytes(text.encode())
        return tmp_path / "ratings.csv"

    return save


def test_the_json_has_the_documented_shape(saved):
    fun = measures(saved(CLEAN))["fun"]
    assert (fun["mean"], fun["alpha"], list(fun["systems"])) == (3.7, None, ["A", "B"])
    assert {"score", "low", "high"} <= set(fun["systems"]["A"])
    (pair,) = fun["pairs"]
    assert (pair["a"], pair["b"], pair["difference"], pair["significant"]) == (
        "A",
        "B",
        1.75,
        False,
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("2.5", "2,5").replace("\n", "\r\n"),
        "My ratings\n\n" + CLEAN.replace(HEADER, HEADER.upper()) + ",,,,\n",
        CLEAN.replace("fun,4", "fun,4.0").replace("2.5", '"2,5"'),
        CLEAN.replace("5,A,r,fun,4", "5,Ａ,r,fun\u200b,４"),
        CLEAN.replace("5,A,r,fun", "5, a ,r,Fun").replace("4,B,q", "4,B,Q"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(saved, text):
    assert measures(saved(text)) == measures(saved(CLEAN))


def test_it_says_which_spellings_it_merged(saved):
    assert "'a' was read as 'A'" in run(saved(CLEAN.replace("5,A", "5,a"))).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "6,B,r,fun,7\n", "line 7: the score 7 is off the scale, 1 to 5"),
        (CLEAN + "6,B,r,fun,nan\n", "line 7: the score 'nan' is not a number"),
        (CLEAN + "6,B,r,fun,\n", "line 7: the score is empty"),
        (CLEAN + "6,B,,fun,3\n", "line 7: the rater is empty"),
        (CLEAN.replace("rater", "judge"), "line 1: the header has no column named rater"),
        (HEADER, "no ratings"),
        (HEADER + "".join(f"1,{n},p,fun,3\n" for n in range(300)), "names 300 systems"),
    ],
    ids=range(7),
)
def test_bad_input_is_named_and_writes_nothing(saved, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        run(saved(text), "--out", str(tmp_path / "out"))
    assert [path.name for path in tmp_path.iterdir()] == ["ratings.csv"]


def test_a_comma_that_could_mark_thousands_is_not_guessed(saved):
    with pytest.raises(InputError, match="could be 1.500 or 1500"):
        run(saved(HEADER + '1,A,p,fun,"1,500"\n'), "--scale", "0-2000")


def test_a_scale_may_start_below_zero():
    assert parse_scale("-3-3") == parse_scale("-3 to +3") == (-3, 3)


def test_the_primary_measure_must_be_in_the_file(saved):
    assert json.loads(run(saved(CLEAN), "--primary", "FUN", "--json").stdout)["primary"] == "fun"
    with pytest.raises(InputError, match="It has: fun"):
        run(saved(CLEAN), "--primary", "joy")


def test_it_prints_tables_and_writes_a_report_but_never_over_other_files(saved, tmp_path):
    assert "no difference is significant" in run(saved(CLEAN), "--out", tmp_path / "out").stdout
    assert (tmp_path / "out/figures/scores-1.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match="not empty"):
        run(saved(CLEAN), "--out", str(tmp_path))


def test_it_reproduces_the_published_means_of_duo(data):
    found = measures(data / "ratings/duo.csv")
    assert {name: (round(m["mean"], 2), round(m["sd"], 2)) for name, m in found.items()} == {
        "preference": (3.96, 1.11),
        "consistency": (4.57, 0.68),
        "stylistic_similarity": (3.86, 1.06),
        "engagingness": (3.87, 1.18),
    }


def test_it_reproduces_the_agreement_of_usr(data):
    assert round(measures(data / "ratings/usr.csv")["overall"]["alpha"], 4) == 0.6647


def test_it_ranks_the_live_chats(data):
    found = measures(data / "ratings/live-chat.csv", "--scale", "0-100")["overall"]
    assert found["tiers"] == [["biencoder", "polyencoder", "kvmemnn"], ["seq2seq", "lan_model"]]


def test_shuffled_labels_rarely_show_a_difference(data):
    real, _ = read_ratings(data / "ratings/duo.csv", FIVE_POINTS)
    chance = np.random.default_rng(0)
    assert np.mean([finds_any(shuffled(real, chance)) for _ in range(400)]) <= 0.05
