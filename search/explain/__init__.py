"""Why a target was missed, and how profiles differ."""
