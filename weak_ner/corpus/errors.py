class InputError(Exception):
    """Something that the user can mend. The message says where and how, and is shown without a traceback."""
