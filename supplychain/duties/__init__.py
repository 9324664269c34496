"""Disclosures, risk tiers, and what each organisation owes."""
