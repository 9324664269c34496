"""Small fictional files in the shapes of the three catalogues."""

import csv
import io
import json

from incidents.models.catalogue import CatalogueEntry


def saved(rows, **options):
    file = io.StringIO()
    csv.writer(file, **options).writerows(rows)
    return file.getvalue()


AIID = [
    [
        "_id",
        "incident_id",
        "date",
        "Alleged deployer of AI system",
        "Alleged developer of AI system",
        "description",
        "title",
    ],
    [
        "ObjectId(a1)",
        "1",
        "2023-04-21",
        '["tern-air"]',
        '["fablelabs","unknown"]',
        "A chatbot by FableLabs told passengers of a refund policy that does not exist.",
        "Tern Air's Chatbot Allegedly Invented a Bereavement Refund Policy",
    ],
    [
        "ObjectId(a2)",
        "2",
        "2022-02-03",
        '["café-wren"]',
        '["unknown-robot-developers"]',
        "A serving robot knocked over a child; the child broke a wrist.",
        "Robot Waiter Injures Child at Café Wren",
    ],
    [
        "ObjectId(a3)",
        "3",
        "2024-11-30",
        '["scammers"]',
        '["moonmoth"]',
        "Fraudsters cloned a director's voice and had money wired abroad.",
        "Cloned Voice Used to Defraud a Shipping Firm",
    ],
]
MIT = [
    ["Namespace", "Incident ID", "Published", "Risk Domain", "Risk Subdomain"],
    ["MIT", "1", "True", "3. Misinformation", "3.1. False or misleading information"],
    ["MIT", "2", "True", "7. AI system safety, failures, and limitations", ""],
]
DUPLICATES = [["duplicate_incident_number", "true_incident_number"], ["9", "3"], ["3", "2"]]
PAGE = "https://www.aiaaic.org/aiaaic-repository/invented"
AIAAIC = [
    ["Incidents [ REPORT INCIDENT ]", *[""] * 9],
    [
        "AIAAIC ID#",
        "Headline",
        "Occurred",
        "Sector(s)",
        "Deployer(s)",
        "Developer(s)",
        "Issue(s)",
        "External harms",
        "",
        "Summary/links",
    ],
    [*[""] * 7, "Individual", "Societal ", ""],
    [
        "AIAAIC0002",
        "Tern Air chatbot invents bereavement refund policy",
        "2023-2024",
        "Transport/logistics",
        "Tern Air, Inc.",
        "Fable Labs; Multiple",
        "Accuracy/reliability",
        "Financial loss",
        "Trust loss",
        PAGE,
    ],
    [
        "AIAAIC001",
        "Exam grading algorithm marks down poorer schools’ pupils",
        "2020",
        "Govt - education",
        "Ministry of Exams (MoE)",
        "Gantry/Gradewell",
        "Fairness",
        "",
        "",
        "",
    ],
]


def avid(number="AVID-2024-R0901", title="Model ranks résumés by gender", urls=()):
    return {
        "data_type": "AVID",
        "metadata": {"report_id": number},
        "affects": {"developer": ["Moonmoth"], "artifacts": [{"type": "Model", "name": "wick"}]},
        "problemtype": {"description": {"lang": "eng", "value": title}},
        "references": [{"label": "Source", "url": url} for url in urls],
        "impact": {"avid": {"sep_view": ["E0100: Bias/ Discrimination"]}},
        "credit": [{"lang": "eng", "value": "A. Tester"}],
        "reported_date": "2024-03-05",
    }


def avid_file(*arguments, **options):
    return json.dumps(avid(*arguments, **options))


def entry(source_id):
    return CatalogueEntry.objects.get(source_id=source_id)
