"""Makes machine code only for the functions that Python calls.

Numba would optimise each kernel and make machine code for it, and do both again in each of its callers. Here
a kernel stays LLVM code, which is linked into its callers, and only the outermost function is optimised.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding as llvm
from llvmlite.binding.newpassmanagers import FunctionPassManager, ModulePassManager, NewPassManager
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import infer, infer_global, make_overload_template

HASHED = "_hashed"
"""Ends the name of a function whose name holds a digest of its code."""
_FUNCTION, _ENVIRONMENT = "_ZN", "_ZN08NumbaEnv"
"""How Numba's symbols begin. An environment holds a function's Python objects, such as what it prints."""
_DISPATCHERS: dict[Callable[..., Any], dict[Any, Any]] = {}

# In llvmlite 0.50 an empty method of their first base class hides this one, so every kernel that is
# compiled would leak its optimisation passes: half a megabyte.
FunctionPassManager._dispose = ModulePassManager._dispose = NewPassManager._dispose


class _Library(JITCodeLibrary):
    """The code of a function that Python calls."""

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        _hide_callees(self._final_module.functions)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _KernelLibrary(_Library):
    """The code of a kernel. All that it gives to the machine is room for its environments."""

    def finalize(self) -> None:
        for function in self._final_module.functions:
            # LLVM would inline any kernel that has one caller, and optimise it again at each level.
            is_own = HASHED in function.name and not function.is_declaration
            if is_own and b"alwaysinline" not in b" ".join(function.attributes):
                function.add_function_attribute("noinline")
        passes = llvm.create_new_module_pass_manager()  # these remove most of the code that passes a state on
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())
        super().finalize()

    def _optimize_final_module(self) -> None:
        _hide_callees(callee for callee in self._final_module.functions if HASHED not in callee.name)

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._shared_module = code = self._final_module
        environments = [value for value in code.global_variables if value.name.startswith(_ENVIRONMENT)]
        lines = [self._codegen._create_empty_module(self.name), *environments]
        self._final_module = llvm.parse_assembly("\n".join(map(str, lines)).replace("linkonce_odr", "common"))
        for value in (*environments, *code.functions):
            if not value.is_declaration and value.linkage != llvm.Linkage.internal:
                value.linkage = llvm.Linkage.linkonce_odr  # so a caller takes only what it uses
        super()._finalize_final_module()


def _hide_callees(functions: Iterable[Any]) -> None:
    """Without a digest a symbol is unique only within one process, and stored code meets that of others."""
    for function in functions:
        if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith(_FUNCTION):
            function.linkage = llvm.Linkage.internal


class EntryCompiler(Compiler):
    """Numba's `pipeline_class` for a function that Python calls."""

    library: Any = _Library

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(EntryCompiler):
    """Numba's `pipeline_class` for a kernel."""

    library = _KernelLibrary


def register(function: Callable[..., Any], new_dispatcher: Callable[[], Any]) -> None:
    """Let compiled code call `function`, through one dispatcher for each list of argument types.

    Numba's `register_jitable` would compile the function again for each kind of caller.
    """
    dispatchers = _DISPATCHERS[function] = defaultdict(new_dispatcher)
    template = make_overload_template(function, lambda *args, **keywords: function, {}, False, "never")
    template._get_impl = lambda self, args, keywords: (dispatchers[(*args, *keywords.items())], args)
    infer_global(function, types.Function(infer(template)))


def compile_for(function: Callable[..., Any], signature: tuple[Any, ...]) -> None:
    """Compile a registered function, as a call with arguments of these types would."""
    _DISPATCHERS[function][signature].compile(signature)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would walk through Numba's many objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
