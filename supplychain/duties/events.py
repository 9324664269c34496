"""The events of tiers and disclosures."""

from core.log.kinds import EventKind

BASE_RATES_ENTERED = EventKind("base_rates.entered")
DISCLOSURE_MADE = EventKind("disclosure.made")
TIER_ASSESSED = EventKind("tier.assessed")
TIER_OVERRULED = EventKind("tier.overruled")
TIER_RESTORED = EventKind("tier.restored")
