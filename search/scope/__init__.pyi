from .definitions import defined_names as defined_names
from .pages import PagedFile as PagedFile
from .roots import Roots as Roots, ancestors as ancestors, checked_name as checked_name
from .text import line_text as line_text
