"""Fairness Cards, the format of Vladimirova, Franceschi and Issenhuth (ICML 2026)."""
