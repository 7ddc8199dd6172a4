"""`lru_cache` and `partial` for the hook path, from the C core. `functools` is slow to import."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import lru_cache as lru_cache
    from functools import partial as partial
else:
    from _functools import _lru_cache_wrapper
    from _functools import partial as partial

    def lru_cache(maxsize):
        return lambda function: _lru_cache_wrapper(function, maxsize, False, tuple)
