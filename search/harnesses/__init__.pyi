from .chosen_range import is_chosen_range as is_chosen_range
from .custom import custom_names as custom_names, profiles_folder as profiles_folder
from .default.file_search import MAX_LIMIT as MAX_LIMIT, MODES as MODES
from .default.log_writer import SessionLog as SessionLog
from .default.read import READ_FILE as READ_FILE
from .log_registry import log_formats as log_formats
from .profile import Profile as Profile, Verification as Verification
from .registry import (
    DEFAULT as DEFAULT,
    load_profile as load_profile,
    profile_names as profile_names,
)
from .translation import (
    Values as Values,
    call_for as call_for,
    translate as translate,
    values_of as values_of,
)
