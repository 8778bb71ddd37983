"""Why a target was missed, and how profiles differ."""

from grepglass.search.explain.blind_spots.by_profile import BlindSpots, find_blind_spots
from grepglass.search.explain.blind_spots.unread import LongFile
from grepglass.search.explain.blind_spots.unsearched import UnsearchedPath, files_by_scope
from grepglass.search.explain.comparison import (
    FileVisibility,
    ProfileReply,
    compare,
    compared_profiles,
    visibility_by_file,
)
from grepglass.search.explain.explanation import Explanation, why
from grepglass.search.explain.near_misses import find_near_misses
from grepglass.search.explain.profile_groups import ProfileGroup, group_alike
from grepglass.search.explain.reach import Reach, reach_of
from grepglass.search.explain.table import behaviour_of, profile_json
from grepglass.search.explain.target import split_target

__all__ = [
    "BlindSpots",
    "Explanation",
    "FileVisibility",
    "LongFile",
    "ProfileGroup",
    "ProfileReply",
    "Reach",
    "UnsearchedPath",
    "behaviour_of",
    "compare",
    "compared_profiles",
    "files_by_scope",
    "find_blind_spots",
    "find_near_misses",
    "group_alike",
    "profile_json",
    "reach_of",
    "split_target",
    "visibility_by_file",
    "why",
]
