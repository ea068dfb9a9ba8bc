"""Every phrase that a participant can be shown, as the translations list them."""

import gettext

from django.conf import settings


def all_of_them() -> list[str]:
    with (settings.LOCALE_PATHS[0] / "ja/LC_MESSAGES/django.mo").open("rb") as file:
        catalog = vars(gettext.GNUTranslations(file))["_catalog"]
    return [phrase for phrase in catalog if phrase]
