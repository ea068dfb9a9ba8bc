"""Which topics a study has, and which of them a dialogue is offered."""

import random

from inference.errors import InputError
from wizard_app.studies.config import StudyConfig
from wizard_app.studies.corpora import index_of
from wizard_app.studies.models import CorpusVersion, Study, Topic

REPORTED = 20


def resolve(config: StudyConfig, corpus: CorpusVersion) -> list[Topic]:
    """The study's topics under the corpus's own titles, shuffled."""
    index = index_of(corpus)
    unseen_by_title: dict[str, bool] = {}
    unknown = []
    for unseen, titles in ((False, config.topics), (True, config.unseen_topics)):
        for title in titles:
            if (article := index.article(title)) is None:
                unknown.append(title)
            elif unseen_by_title.setdefault(article.title, unseen) != unseen:
                raise InputError(f"The topic {article.title!r} is listed as seen and as unseen.")
    if unknown:
        lines = [f"The corpus {corpus.name!r} has no article for {len(unknown)} of the topics:"]
        for title in unknown[:REPORTED]:
            near = ", ".join(map(repr, index.near_titles(title)))
            lines.append(f"  {title!r}" + (f" (near matches: {near})" if near else ""))
        if len(unknown) > REPORTED:
            lines.append("  and " + ", ".join(map(repr, unknown[REPORTED:])))
        raise InputError("\n".join(lines))

    topics = list((unseen_by_title or dict.fromkeys(index.topics(config.corpus_topics))).items())
    if not topics:
        raise InputError(f"No article of {corpus.name!r} suits as a topic. List some in `topics`.")
    random.Random(config.name).shuffle(topics)
    return [
        Topic(position=position, title=title, unseen=bool(unseen))
        for position, (title, unseen) in enumerate(topics)
    ]


def replace(study: Study, topics: list[Topic]) -> None:
    study.topics.all().delete()
    for topic in topics:
        topic.study = study
    Topic.objects.bulk_create(topics)


def offer(study: Study, dialogues_so_far: int) -> list[str]:
    """The next few topics in turn, so that none is offered twice before all have been once."""
    total = study.topics.count()
    count = min(study.config.topics_offered, total)
    positions = [(dialogues_so_far * count + i) % total for i in range(count)]
    titles = list(study.topics.filter(position__in=positions).values_list("title", flat=True))
    random.shuffle(titles)
    return titles


def for_practice(study: Study) -> str:
    return study.topics.order_by("unseen", "-position").values_list("title", flat=True)[0]
