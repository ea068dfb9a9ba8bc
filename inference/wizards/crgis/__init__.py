"""Recommending from a knowledge graph: CR-GIS (Zhou et al., 2022), and two baselines."""
