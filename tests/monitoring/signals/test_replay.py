from io import StringIO

import pytest
from django.core.management import CommandError, call_command

RATES = "group,region,plan,base_rate\nnorth,N,,0.1\nnorth free,N,free,0.05\nfree,,free,0.7\n"
REPORTS = "seq,plan,region\n" + "".join(
    f"{10 * n},{'free' if n % 4 == 0 else ''},{'S' if n % 2 else 'N'}\n" for n in range(1, 201)
)


def replay(*arguments):
    call_command("replay_subgroups", *map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def files(tmp_path):
    def write(reports=REPORTS, rates=RATES, encoding="utf-8"):
        for name, text in ("reports.csv", reports), ("rates.csv", rates):
            (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / "reports.csv", tmp_path / "rates.csv"

    return write


@pytest.mark.parametrize(("beta", "places"), [(2, (47, 96, 286, 386)), (3, (73, 316, 339, 652))])
def test_the_vaers_reports_alarm_for_young_men_at_the_known_reports(public_data, beta, places):
    folder = public_data / "vaers"
    said = replay(folder / "reports.csv", folder / "base_rates.csv", "--alpha", 0.1, "--beta", beta)
    rows = [f"{group},{seq}" for group, seq in zip((7, 21, 13, 24), places, strict=True)]
    assert said.splitlines() == ["group,seq", *rows]


def test_any_attributes_will_do_and_the_order_and_dialect_of_the_files_do_not_matter(files):
    clean = replay(*files())
    assert [line.split(",")[0] for line in clean.splitlines()] == ["group", "north", "north free"]
    header, *rows = REPORTS.replace(",", ";").splitlines()
    rates = RATES.replace(",", ";").replace(".", ",")
    assert replay(*files("\r\n".join([header, *rows[::-1]]), rates, "utf-16")) == clean


def test_an_attribute_that_the_files_spell_differently_gets_a_warning(files):
    for reports, is_warned in (REPORTS, False), (REPORTS.replace(",N", ",North"), True):
        call_command("replay_subgroups", *files(reports), stderr=(err := StringIO()))
        assert ("No report's region is one that rates.csv names" in err.getvalue()) == is_warned


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"rates": RATES.replace("0.7", "70")}, (), "line 4: a base rate is from 0 to 1"),
        ({"rates": RATES.replace("0.7", "nan")}, (), "'nan' is no number"),
        ({"rates": "group,base_rate\na,0.1\n"}, (), "a column for each attribute"),
        ({"reports": REPORTS.replace("region", "area")}, (), "reports.csv: .*'region'"),
        ({"reports": ""}, (), "empty"),
        ({}, ("--alpha", 0), "--alpha"),
        ({}, ("--beta", "nan"), "--beta"),
    ],
)
def test_a_bad_file_or_option_is_refused_with_its_cause(files, change, options, cause):
    with pytest.raises(CommandError, match=cause):
        replay(*files(**change), *options)
