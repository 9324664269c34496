"""How a change of a report's kind is reversed."""

from incidents.assessment import judging
from incidents.assessment.downgrades import Reversal

KIND_REVERSAL = Reversal(judging.LOWER_KINDS, judging.reverse)
