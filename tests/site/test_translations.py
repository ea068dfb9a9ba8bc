import gettext
import shutil
import subprocess

import pytest
from django.test import Client

from tests.support.services import program
from tests.support.sites import ROOT


def catalog(path):
    with path.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def test_every_phrase_is_translated_and_the_compiled_files_are_current(empty):
    for folder in ("templates", "wizard_app", "evaluation", "wizardlab/locale"):
        shutil.copytree(ROOT / folder, empty.folder / folder.removeprefix("wizardlab/"))
    compiler = program("msgfmt")
    script = (
        "import django; from django.conf import settings; settings.configure(); django.setup();"
        "from django.core.management import call_command;"
        "call_command('makemessages', locale=['ja', 'zh'], no_obsolete=True)"
    )
    subprocess.run([empty.program[0], "-c", script], cwd=empty.folder, check=True)
    for language in ("ja", "zh"):
        files = f"locale/{language}/LC_MESSAGES"
        command = [compiler, "-c", "--statistics", "-o", "fresh.mo", f"{files}/django.po"]
        counted = subprocess.run(command, cwd=empty.folder, capture_output=True, text=True).stderr
        assert "untranslated" not in counted and "fuzzy" not in counted
        shipped = ROOT / "wizardlab" / files / "django.mo"
        assert catalog(empty.folder / "fresh.mo") == catalog(shipped)


@pytest.mark.parametrize(("language", "word"), [("ja", "知りません"), ("zh", "不太了解")])
def test_a_studys_language_sets_its_pages_and_its_practice(world, admin_client, language, word):
    study = world.study(language=language, practice=True, wizard_group="experts")
    page = Client().get(f"/s/{study.code}/").content.decode()
    assert f'lang="{language}"' in page and "I agree" not in page
    assert word in world.arrive(study, group="experts").dialogue["turns"][0]["text"]
    assert b"off in this study: offensive" in admin_client.get(f"/studies/{study.pk}/").content
