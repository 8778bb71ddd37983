"""Which of a harness's profiles a session ran under."""

import os
from dataclasses import dataclass, replace

from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.harnesses.registry import family_of, load_profile
from grepglass.search.harnesses.settings_files import SessionPlace
from grepglass.search.logs.session import Session
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind


@dataclass(frozen=True, slots=True)
class Variant:
    """One of a harness's profiles, and why a session is taken to have run under it."""

    profile: Profile
    evidence: str = ""
    """What shows that it was this profile. With none, it is assumed."""

    @property
    def is_assumed(self) -> bool:
        return not self.evidence

    def __str__(self) -> str:
        return f"{self.profile.name} ({self.evidence or 'assumed'})"


def variants_of(session: Session) -> tuple[Variant, ...]:
    """Give the profiles that the session may have run under, likeliest first."""
    if session.chosen_profile:
        return (
            Variant(_as_run(load_profile(session.chosen_profile), session), "named with --profile"),
        )
    profiles = {profile.name: _as_run(profile, session) for profile in family_of(session.harness)}
    if not profiles:
        without_tools = Profile(session.harness, "", Verification.CUSTOM, ())
        return (Variant(without_tools, "its tools are not known"),)
    hint = session.variant
    hinted = [name for name in (hint.profiles if hint else ()) if name in profiles]
    evidence = "the harness's only profile" if len(profiles) == 1 else ""
    if hint and len(hinted) == 1:
        evidence = hint.evidence
    first, *others = (profiles[name] for name in dict.fromkeys([*hinted, *profiles]))
    return (Variant(first, evidence), *map(Variant, others))


def _as_run(profile: Profile, session: Session) -> Profile:
    """Fit a profile to the harness's version, and to the shell and settings that the log gives."""
    place = SessionPlace(os.path.abspath(session.path), session.cwd)
    profile = replace(profile.at_version(session.version), session=place)
    if session.shell:
        profile = profile.in_shell(ShellDialect(session.shell))
    if (session.cwd or "").startswith("/Users/"):
        profile = profile.with_behaviour({ToolKind.SHELL: {"ran_on_a_mac": True}})
    return profile.pinning(session.behaviour) if session.behaviour else profile
