"""Referrals to providers, and the fixes that come back down."""
