"""The harnesses. Each has one folder, which holds its tools, its wording and its log reader."""

from typing import TYPE_CHECKING

from grepglass.search.exports import import_on_demand
from grepglass.search.harnesses.chosen_range import is_chosen_range
from grepglass.search.harnesses.default.file_search import MAX_LIMIT, MODES
from grepglass.search.harnesses.default.read import READ_FILE
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.harnesses.registry import DEFAULT, load_profile, profile_names
from grepglass.search.harnesses.translation import Values, call_for, translate, values_of

if TYPE_CHECKING:
    from grepglass.search.harnesses.custom import custom_names, profiles_folder
    from grepglass.search.harnesses.default.log_writer import SessionLog
    from grepglass.search.harnesses.log_registry import log_formats
else:
    __getattr__ = import_on_demand(
        __name__,
        {
            "custom": ["custom_names", "profiles_folder"],
            "default.log_writer": ["SessionLog"],
            "log_registry": ["log_formats"],
        },
    )

__all__ = [
    "DEFAULT",
    "MAX_LIMIT",
    "MODES",
    "READ_FILE",
    "Profile",
    "SessionLog",
    "Values",
    "Verification",
    "call_for",
    "custom_names",
    "is_chosen_range",
    "load_profile",
    "log_formats",
    "profile_names",
    "profiles_folder",
    "translate",
    "values_of",
]
