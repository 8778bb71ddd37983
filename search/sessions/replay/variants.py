"""Which of a harness's profiles a session ran under."""

from dataclasses import dataclass

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.registry import family_of
from grepglass.search.logs.session import Session


@dataclass(frozen=True, slots=True)
class Variant:
    profile: Profile
    evidence: str = ""
    """What shows that it was this profile. With none, it is assumed."""

    @property
    def is_assumed(self) -> bool:
        return not self.evidence

    def __str__(self) -> str:
        return f"{self.profile.name} ({self.evidence or 'assumed'})"


def variants_of(session: Session) -> tuple[Variant, ...]:
    """The harness's profiles, likeliest first."""
    profiles = {
        profile.name: profile.at_version(session.version) for profile in family_of(session.harness)
    }
    if not profiles:
        raise GrepglassError(ErrorKind.PROFILE, f"there is no profile for {session.harness}")
    hint = session.variant
    hinted = [name for name in (hint.profiles if hint else ()) if name in profiles]
    evidence = "the harness's only profile" if len(profiles) == 1 else ""
    if hint and len(hinted) == 1:
        evidence = hint.evidence
    first, *others = (profiles[name] for name in dict.fromkeys([*hinted, *profiles]))
    return (Variant(first, evidence), *map(Variant, others))
