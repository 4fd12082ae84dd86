"""Read an old pickle without the old package: each of its objects becomes a stand-in."""

import copy
import copyreg
import io
import pickle

import regex

PACKAGE = "clipbpe_explained"
LATER_FOLDERS = ("engine", "loading")
"""Version 0.1.0 had neither."""


class CannotUpgrade(Exception):
    """Its message completes the sentence "The file was not converted: ..."."""


class Old:
    """An object of the old package. It has the attributes that were pickled, and no behaviour.

    Each class and function that the pickle names gets a subclass of its own.
    """

    kind: str
    """The name of the old class or function. A record may have a field of this name too."""
    home: str
    """Its module, without the package's name."""
    arguments = ()
    """What it was called with, if the pickle made it by a call."""

    def __init__(self, *arguments):
        if arguments:
            self.arguments = arguments

    def __setitem__(self, key, value):
        """For a subclass of dict."""
        vars(self).setdefault("contents", {})[key] = value


class Method:
    """A method of an old object, such as `tokenizer.encode`."""

    def __init__(self, owner, name):
        self.owner, self.name = owner, name

    def __call__(self):
        """Never called, but `functools.partial` takes only what can be."""

    def __deepcopy__(self, memo):
        return getattr(copy.deepcopy(self.owner, memo), self.name)


def _attribute(owner, name):
    if isinstance(owner, Old):
        return Method(owner, name)
    return getattr(owner, name)


def _pattern(text, flags, *compiled):
    """`regex` pickles its compiled code too, which only the same version can read."""
    return regex.compile(text, flags)


def _new_object(cls, base, state):
    """How protocols 0 and 1 make an object."""
    if not issubclass(cls, Old):
        return copyreg._reconstructor(cls, base, state)
    old = cls()
    if base is dict:
        old.contents = state
    return old


class _Reader(pickle.Unpickler):
    def __init__(self, file, rebuild):
        super().__init__(file)
        self.rebuild = rebuild

    def find_class(self, module, name):
        package, _, home = module.partition(".")
        if package == PACKAGE:
            if home.partition(".")[0] in LATER_FOLDERS:
                raise CannotUpgrade(
                    "a version later than 0.1.0 wrote it, so open it with that one."
                )
            return type(name, (Old,), {"kind": name, "home": home, "__deepcopy__": self.rebuild})
        if package == "regex" and name == "compile":
            return _pattern
        try:
            found = super().find_class(module, name)
        except (ImportError, AttributeError):
            raise CannotUpgrade(
                f"it also holds a {module}.{name}, which cannot be imported here. Install that "
                "package, or put your own module on PYTHONPATH."
            ) from None
        if found is getattr:
            return _attribute
        if found is copyreg._reconstructor:
            return _new_object
        return found


def read_all(data, rebuild):
    """Each value that was dumped into `data`. `copy.deepcopy` calls `rebuild` on its stand-ins."""
    file, values = io.BytesIO(data), []
    while not values or file.tell() < len(data):
        try:
            values.append(_Reader(file, rebuild).load())
        except CannotUpgrade:
            raise
        except Exception as error:  # a damaged pickle can raise anything
            raise CannotUpgrade(
                f"it is not a pickle, or it is damaged ({error!r:.200}). If it is compressed, "
                "unpack it first."
            ) from error
    return values
