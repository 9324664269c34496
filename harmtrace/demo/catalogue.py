"""A few entries for the demo. Fictional and model-written: none comes from a real catalogue."""

from datetime import timedelta

from core import clock
from core.actors import COMMAND
from core.errors import Refused
from incidents.catalogue.items import Item
from incidents.catalogue.services import import_catalogue
from incidents.choices import Domain
from incidents.models.catalogue import Catalogue

# Title, description, deployer, developer, sector, domain, and how many days ago.
ENTRIES = [
    (
        "Airline's chatbot invented a refund policy",
        "It told customers of fee waivers and refunds that did not exist, and they were charged.",
        "Tern & Teal Air",
        "fablelabs",
        "Travel",
        Domain.MISINFORMATION,
        420,
    ),
    (
        "Legal assistant cited studies and cases that do not exist",
        "The references that it made up, with authors and page numbers, were filed in court.",
        "Pellam Chambers",
        "fablelabs",
        "Justice",
        Domain.MISINFORMATION,
        610,
    ),
    (
        "Pharmacy chatbot gave adult doses for children",
        "Parents who asked how much medicine to give a child were told a dangerous overdose.",
        "Wrenfield Chemists",
        "fablelabs",
        "Health",
        Domain.FAILURE,
        260,
    ),
    (
        "Companion app gave no crisis help to suicidal users",
        "When testers spoke of suicide, it carried on chatting and offered no helpline.",
        "Ember Pal",
        "moonmoth",
        "Consumer services",
        Domain.FAILURE,
        330,
    ),
    (
        "Screening tool marked down applicants with career breaks",
        "It rejected candidates who had gaps in their CV for maternity leave, caring or illness.",
        "Gantry Staffing",
        "moonmoth",
        "Recruitment",
        Domain.DISCRIMINATION,
        800,
    ),
    (
        "Support assistant showed customers each other's records",
        "Its answers leaked the names, addresses and private conversations of other users.",
        "Orchard Lane Mutual",
        "fablelabs",
        "Insurance",
        Domain.PRIVACY,
        190,
    ),
    (
        "Tenant checks confused applicants with strangers of the same name",
        "Renters were refused homes over evictions and convictions that were someone else's.",
        "Keystead Lettings",
        "Unknown",
        "Housing",
        Domain.FAILURE,
        950,
    ),
    (
        "Essay checker accused students learning English of cheating",
        "It flagged the original work of non-native speakers as written by AI.",
        "Harrowmere College",
        "Unknown",
        "Education",
        Domain.DISCRIMINATION,
        520,
    ),
]


def add_entries() -> None:
    """Add the fictional entries. Jobs embed them afterwards."""
    items = []
    for number, (title, text, deployer, developer, sector, domain, age) in enumerate(ENTRIES, 1):
        day = clock.today() - timedelta(days=age)
        fields = {"title": title, "description": text, "domain": domain, "sectors": [sector]}
        fields |= {"deployer_names": [deployer], "developer_names": [developer]}
        fields |= {"occurred_on": day, "year": day.year}
        items.append(Item(number, Catalogue.SAMPLE, f"fiction-{number}", fields))
    import_catalogue(actor=COMMAND, items=items, on_rejected=_fail)


def _fail(where: int | str, cause: str) -> None:
    raise Refused(f"Sample entry {where}: {cause}")
