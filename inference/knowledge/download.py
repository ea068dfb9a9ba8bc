"""Fetching one language's Wikipedia from the Hugging Face hub."""

from pathlib import Path

lazy from huggingface_hub import HfApi

from inference.errors import InputError

REPOSITORY = "wikimedia/wikipedia"


def download(wiki: str) -> list[Path]:
    """The Parquet files of the newest dump of `wiki`, such as "simple", "en" or "ja".

    They are kept in the hub's cache, so a second call fetches only the files that are missing.
    """
    hub = HfApi()
    try:
        listing = hub.dataset_info(REPOSITORY, timeout=30)
        names = _choose([file.rfilename for file in listing.siblings or ()], wiki.strip().lower())
        return [
            Path(hub.hf_hub_download(REPOSITORY, name, repo_type="dataset", revision=listing.sha))
            for name in names
        ]
    except InputError:
        raise
    except Exception as error:  # The hub's transfer libraries share no kind of error.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(
            f"Cannot download {REPOSITORY} from {hub.endpoint}: {cause}. "
            "Run the command again to go on: finished files are kept."
        ) from None


def _choose(names: list[str], wiki: str) -> list[str]:
    """Files have names such as 20231101.simple/train-00000-of-00001.parquet."""
    dumps: dict[str, dict[str, list[str]]] = {}
    for name in sorted(names):
        date, _, language = name.partition("/")[0].partition(".")
        if name.endswith(".parquet"):
            dumps.setdefault(language, {}).setdefault(date, []).append(name)
    if wiki not in dumps:
        raise InputError(f"There is no Wikipedia {wiki!r}. There are: {', '.join(sorted(dumps))}.")
    return dumps[wiki][max(dumps[wiki])]
