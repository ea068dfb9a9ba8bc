"""The design of a round, its stopping rule and the analysis of ratings. Plain Python."""
