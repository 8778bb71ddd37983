"""Finds profiles by name. A harness's folder is imported only when it is wanted."""

import importlib
import os

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.profile import Profile

DEFAULT = "default"


def load_profile(name: str) -> Profile:
    """A built-in profile, one from the user's profiles folder, or the TOML file at `name`."""
    if profile := built_in(name):
        return profile
    from grepglass.search.harnesses.custom import load_custom

    if profile := load_custom(name, built_in):
        return profile
    message = f"there is no profile {name!r}; the profiles are {', '.join(profile_names())}"
    raise GrepglassError(ErrorKind.PROFILE, message)


def built_in(name: str) -> Profile | None:
    return next((profile for profile in family_of(name) if profile.name == name), None)


def family_of(name: str) -> tuple[Profile, ...]:
    """The built-in profiles of the harness that `name` belongs to, the main one first."""
    folder = name.partition(".")[0].replace("-", "_")
    return _profiles_in(folder) if folder in _folders() else ()


def built_in_profiles() -> list[Profile]:
    """The default profile, and then each harness's main profile followed by its variants."""
    folders = sorted(_folders(), key=lambda folder: (folder != DEFAULT, folder))
    return [profile for folder in folders for profile in _profiles_in(folder)]


def profile_names() -> list[str]:
    from grepglass.search.harnesses.custom import custom_names

    return list(dict.fromkeys([*(p.name for p in built_in_profiles()), *custom_names()]))


def _folders() -> list[str]:
    here = os.path.dirname(__file__)
    return [name for name in os.listdir(here) if os.path.exists(f"{here}/{name}/profile.py")]


def _profiles_in(folder: str) -> tuple[Profile, ...]:
    profiles: tuple[Profile, ...] = importlib.import_module(
        f"{__package__}.{folder}.profile"
    ).PROFILES
    return profiles
