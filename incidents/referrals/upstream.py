"""A provider's fix: announcing it, telling those exposed, and landing it with their releases."""

from collections.abc import Collection, Sequence

from django.db import transaction

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Refused
from core.log import events
from core.rights import Right
from core.text import checked
from incidents import states
from incidents.choices import FixKind
from incidents.fields import MAX_NOTE
from incidents.fixes import adoption
from incidents.fixes import services as fixes
from incidents.fixes.adoption import Reach
from incidents.models import Incident
from incidents.models.referrals import AffectedModel, Exposure, Referral, UpstreamFix, Uptake
from incidents.referrals import news, selectors, services
from incidents.referrals.events import (
    REFERRAL_FIXED,
    UPSTREAM_FIX_ANNOUNCED,
    UPSTREAM_FIX_AWAITED,
    UPSTREAM_FIX_FOLLOWED,
    UPSTREAM_FIX_TOLD,
)
from incidents.reports import counts
from incidents.reports.locking import for_triage
from incidents.states import State
from supplychain import locking
from supplychain.lineage import ai_models
from supplychain.lineage.graph import with_descendants
from supplychain.models import AIModel

MAX_TITLE = 200
MAX_AFFECTED = 200  # versions, of one fix
# In any other state a person has planned, landed or dismissed, and that stands until they ask.
LACKS_A_FIX = states.OPEN - {State.FIX_PLANNED}


@transaction.atomic
def announce(
    *,
    actor: Actor,
    affected: Collection[AIModel],
    fixed_model: str,
    title: str,
    description: str,
    referrals: Sequence[Referral] = (),
) -> UpstreamFix:
    """Announce a provider's fix.

    `fixed_model` is a name. A version that the registry lacks is added to it.
    """
    if len(providers := {model.provider for model in affected}) != 1:
        raise Refused("Name one or more affected versions, all of one provider.", field="affected")
    if len(affected) > MAX_AFFECTED:
        raise Refused(f"Name at most {MAX_AFFECTED} affected versions.", field="affected")
    [provider] = providers
    services.require_provider(actor, provider, Right.RELEASE)
    fixed = _own_model(actor, fixed_model, affected)
    if clash := [m for m in affected if m.pk in with_descendants([fixed.pk])]:
        message = f"{clash[0]} is the fixed version, or derives from it, so it cannot be affected."
        raise Refused(message, field="fixed_model")
    fix = UpstreamFix.objects.create(
        title=" ".join(checked(title, "title", MAX_TITLE, required=True).split()),
        description=checked(description, "description", MAX_NOTE, required=True),
        fixed_model=fixed,
        is_relayed=provider.pk not in actor.organisations(Right.RELEASE),
    )
    links = [AffectedModel.objects.create(upstream_fix=fix, ai_model=m) for m in set(affected)]
    data = {"upstream_fix": fix.pk, "fixed": fixed.pk, "affected": sorted({m.pk for m in affected})}
    events.record(actor, UPSTREAM_FIX_ANNOUNCED, created=[fix, *links], data=data)
    for referral in sorted(referrals, key=lambda item: item.incident.deployment_id):
        _settle(actor, referral, fix)
    return fix


def _own_model(actor: Actor, name: str, affected: Collection[AIModel]) -> AIModel:
    provider = next(iter(affected)).provider
    name = checked(name, "fixed_model", ai_models.MAX_NAME, required=True)
    prefixes = {model.name.partition("/")[0].lower() for model in affected}
    is_theirs = name.partition("/")[0].lower() in prefixes
    try:
        model = ai_models.ensure_model(
            actor=actor, name=name, provider=provider if is_theirs else None
        )
    except Refused as error:
        raise Refused(error, field="fixed_model") from None
    if model.provider_id != provider.pk:
        raise Refused(f"{model} is not a model of {provider}.", field="fixed_model")
    return model


@transaction.atomic
def name_fix(*, actor: Actor, referral: Referral, fix: UpstreamFix) -> None:
    """Say that a fix which is already announced also answers this referral."""
    services.require_provider(actor, referral.ai_model.provider)
    _settle(actor, referral, fix)


def _settle(actor: Actor, referral: Referral, fix: UpstreamFix) -> None:
    referral = services.fresh(referral)
    if referral.answer != Referral.Answer.ACCEPTED:
        raise Conflict(f"Accept referral {referral.pk} before you name its fix.")
    is_theirs = fix.fixed_model.provider_id == referral.ai_model.provider_id
    if not (is_theirs and referral.ai_model_id in Reach(fix).affected):
        raise Refused(f"This is not a fix by its provider for {referral.ai_model}.")
    if referral.upstream_fix_id != fix.pk:
        referral.upstream_fix = fix
        services.change(actor, REFERRAL_FIXED, referral, "fix", fixed=fix.fixed_model_id)
        _uptake(actor, referral.incident.current(), fix)


def _uptake(actor: Actor, incident: Incident, fix: UpstreamFix) -> Uptake:
    uptake = fix.uptakes.filter(incident__in=incident.family()).first()
    if uptake is None:
        uptake = fix.uptakes.create(incident=incident)
        events.record(
            actor,
            UPSTREAM_FIX_AWAITED,
            created=[uptake],
            changed=counts.touch(incident),
            about=[incident],
            data={"upstream_fix": fix.pk, "fixed": fix.fixed_model_id},
        )
    return uptake


@transaction.atomic
def take_up(*, actor: Actor, incident: Incident, fix: UpstreamFix) -> None:
    """The deployer makes a provider's fix the incident's own: now if it runs, else once it does."""
    incident, reach = for_triage(actor, incident), Reach(fix)
    if reach.affected.isdisjoint(model.pk for model in selectors.models_behind(incident)):
        raise Refused("That fix is for no model behind this incident.", field="upstream_fix")
    uptake = _uptake(actor, incident, fix)
    standing = reach.standing(incident.deployment)
    if standing.adopted_on:
        if uptake.fix_id != incident.fix_id:
            uptake.fix = None
        elif uptake.fix and uptake.fix.landed_at:
            raise Conflict("That fix has already landed for this incident.", field="upstream_fix")
        _land(actor, uptake, incident, standing)
        _remember(actor, uptake, standing)


def follow_all() -> None:
    """Bring notices and landings in step with the releases that are live today."""
    for fix in adoption.upstream_fixes():
        reach = Reach(fix)
        _tell(reach)
        for pk, deployment_id in fix.uptakes.values_list("pk", "incident__deployment"):
            with transaction.atomic():
                locking.lock(deployment_id)
                _follow(reach, Uptake.objects.get(pk=pk))


@transaction.atomic
def _tell(reach: Reach) -> None:
    untold = [item.deployment for item in reach.standings() if not item.told_at]
    if untold:
        told = Exposure.objects.bulk_create(
            Exposure(upstream_fix=reach.fix, deployment=deployment) for deployment in untold
        )
        data = {"upstream_fix": reach.fix.pk, "deployments": [item.pk for item in untold]}
        events.record(SYSTEM, UPSTREAM_FIX_TOLD, created=told, data=data)
        news.exposed(reach.fix, untold)


def _follow(reach: Reach, uptake: Uptake) -> None:
    incident, own = uptake.incident.current(), uptake.fix
    standing = reach.standing(incident.deployment)
    if standing.release and standing.adopted_on:
        if (uptake.release, uptake.adopted_on) == (standing.release, standing.adopted_on):
            return
        if own and own.landed_at:
            moment = fixes.moment_of(standing.adopted_on)
            fixes.redate_fix(actor=SYSTEM, fix=own, release=standing.release, landed_at=moment)
        elif own or (incident.state in LACKS_A_FIX and not uptake.release):
            _land(SYSTEM, uptake, incident, standing)
        _remember(SYSTEM, uptake, standing)
    elif uptake.release and (standing.state == adoption.EXPOSED or not _has_run(reach, uptake)):
        if own and own.landed_at:
            fixes.roll_back_fix(actor=SYSTEM, fix=own)
        _remember(SYSTEM, uptake, standing)


def _has_run(reach: Reach, uptake: Uptake) -> bool:
    """Whether the release that adopted a provider's fix has started, and carried that fix.

    Moving on to a model that never had the fault does not undo a landing.
    """
    release, today = uptake.release, clock.today()
    has_started = bool(release and (release.starts_on or today) <= today)
    return has_started and reach.is_carried_by(release, uptake.adopted_on)


def _land(actor: Actor, uptake: Uptake, incident: Incident, standing: adoption.Standing) -> None:
    # A release that is shipped again keeps its first day, but the fix did not run in between.
    is_back = uptake.fix and uptake.adopted_on == standing.adopted_on
    if uptake.fix is None:
        uptake.fix = fixes.record_fix(
            actor=actor,
            incidents=[incident],
            kind=FixKind.MODEL_CHANGE,
            description=uptake.upstream_fix.description,
        )
    moment = fixes.moment_of(None if is_back else standing.adopted_on)
    fixes.land_fix(actor=actor, fix=uptake.fix, release=standing.release, landed_at=moment)


def _remember(actor: Actor, uptake: Uptake, standing: adoption.Standing) -> None:
    uptake.release = standing.release if standing.adopted_on else None
    uptake.adopted_on = standing.adopted_on or uptake.adopted_on
    data = {"upstream_fix": uptake.upstream_fix_id, "release": uptake.release_id}
    events.save(actor, UPSTREAM_FIX_FOLLOWED, uptake, "landing", data=data)
