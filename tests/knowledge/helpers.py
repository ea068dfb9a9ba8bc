from inference.knowledge.retrievers import search


def contents(index):
    """Each passage's title and sentences."""
    passages = (row.passage() for rows in index.store.batches() for row in rows)
    return {passage.title: list(passage.sentences) for passage in passages}


def titles(index, *turns, **options):
    return [passage.title for passage in search(index, turns, **options)]
