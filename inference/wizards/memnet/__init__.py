"""The Transformer memory networks of Wizard of Wikipedia (Dinan et al., 2019)."""
