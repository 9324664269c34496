"""How a deployer's “no danger” is reversed."""

from incidents.assessment.downgrades import Reversal
from incidents.models import Downgrade
from incidents.safety import services

NO_DANGER_REVERSAL = Reversal([Downgrade.To.NO_DANGER], services.reverse)
