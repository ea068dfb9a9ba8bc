"""Describing a record: neural templates (Wiseman, Shieber and Rush, 2018), and SUB."""
