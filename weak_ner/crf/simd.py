"""Vectors of 64 bytes as a numba type: 8 doubles or 16 floats, which LLVM maps to the registers of any processor.

numba vectorises long loops by itself, but not ones as short as a tag set, and it keeps no tile of sums in registers.
Vectors take `+ - * / > <` with each other and with numbers. Offsets count through a C-ordered array as if it were flat,
and nothing checks them.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

DOUBLES, FLOATS = 8, 16
Vector = Any  # in annotations
_INDEX = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # its own annotations do not know that the first argument is numba's


class _VectorType(types.Type):
    def __init__(self, dtype: types.Type, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype} x {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _of(dtype: Any) -> _VectorType:
    return _VectorType(dtype, 512 // dtype.bitwidth)


def _repeated(builder: Any, number: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(number.type, lanes)(None), number, _INDEX(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, lanes)(None))


def _as(vector: _VectorType, context: Any, builder: Any, kind: types.Type, value: Any) -> Any:
    """A vector as it is, or a number in every lane."""
    if isinstance(kind, _VectorType):
        return value
    return _repeated(builder, context.cast(builder, value, kind, vector.dtype), vector.lanes)


def _address(context: Any, builder: Any, kind: types.Array, array: Any, offset: Any, lanes: int) -> tuple[Any, Any]:
    """A pointer to a vector of the array's own numbers, and that vector's type."""
    if kind.layout != "C":
        raise TypeError(f"expected a C-ordered array, got {kind}")
    stored = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(first, stored.as_pointer()), stored


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    vector = _of(array.dtype)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], vector.lanes)[0], align=1)

    return vector(array, types.intp), generate


def _masked(builder: Any, action: str, stored: Any, count: Any, arrange: Callable[[Any], list[Any]]) -> Any:
    """LLVM's masked load or store, of the first `count` lanes."""
    limit = _repeated(builder, builder.trunc(count, _INDEX), stored.count)
    arguments = arrange(builder.icmp_signed("<", limit.type(list(range(stored.count))), limit))
    signature = ir.FunctionType(stored if action == "load" else ir.VoidType(), [one.type for one in arguments])
    name = f"llvm.masked.{action}.v{stored.count}{stored.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _partial_load(vector: _VectorType, array: types.Array) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer, stored = _address(context, builder, array, values[0], values[1], vector.lanes)
        loaded = _masked(builder, "load", stored, values[2], lambda mask: [pointer, _INDEX(1), mask, stored(None)])
        return builder.fpext(loaded, context.get_value_type(vector))

    return vector(array, types.intp, types.intp), generate


@intrinsic
def load_first(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """The first `count` lanes, and zero in the rest, whose memory is not touched."""
    return _partial_load(_of(array.dtype), array)


@intrinsic
def load_doubles(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """`load_first`, which makes doubles of floats."""
    return _partial_load(_of(types.float64), array)


@intrinsic
def store_first(_: Any, array: Any, offset: Any, count: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer, stored = _address(context, builder, array, values[0], values[1], vector.lanes)
        with builder.if_else(builder.icmp_signed(">=", values[2], values[2].type(vector.lanes))) as (whole, part):
            with whole:  # a masked store is slow on AMD processors
                builder.store(values[3], pointer, align=1)
            with part:
                _masked(builder, "store", stored, values[2], lambda mask: [values[3], pointer, _INDEX(1), mask])

    return types.none(array, types.intp, types.intp, vector), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Doubles are rounded if the array holds floats."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer, stored = _address(context, builder, array, values[0], values[1], vector.lanes)
        builder.store(builder.fptrunc(values[2], stored), pointer, align=1)

    return types.none(array, types.intp, vector), generate


@intrinsic
def filled(_: Any, number: Any) -> Any:
    vector = _of(number)
    return vector(number), lambda context, builder, _, values: _as(vector, context, builder, number, values[0])


@intrinsic
def where(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    vector = then if isinstance(then, _VectorType) else otherwise

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sides = zip((then, otherwise), values[1:], strict=True)
        return builder.select(values[0], *(_as(vector, context, builder, *side) for side in sides))

    return vector(condition, then, otherwise), generate


def _reduction(vector: _VectorType, combine: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        (left,), half = values, vector.lanes
        while half := half // 2:
            lanes = ir.VectorType(_INDEX, half)
            halves = [builder.shuffle_vector(left, left, lanes(list(range(at, at + half)))) for at in (0, half)]
            left = combine(builder, *halves)
        return builder.extract_element(left, _INDEX(0))

    return vector.dtype(vector), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    return _reduction(vector, _add)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    return _reduction(vector, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def multiply_add(_: Any, sums: Any, number: Any, vector: Any) -> Any:
    """`sums + number * vector`. A 32-bit integer stands for two of 16 bits, and two such multiply as a dot product."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sides = _as(vector, context, builder, number, values[1]), values[2]
        if vector.dtype != types.int32:
            return builder.fadd(values[0], builder.fmul(*sides, flags=["contract"]), flags=["contract"])
        narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * vector.lanes) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(side, narrow), wide) for side in sides))
        halves = (values[0].type(list(range(first, wide.count, 2))) for first in (0, 1))
        return builder.add(values[0], builder.add(*[builder.shuffle_vector(products, products, at) for at in halves]))

    return vector(sums, number, vector), generate


def _define(operation: Callable, emit: Callable[[Any, Any, Any], Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _VectorType) else right

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            sides = zip((left, right), values, strict=True)
            return emit(builder, *(_as(vector, context, builder, *side) for side in sides))

        result = _VectorType(types.boolean, vector.lanes) if operation in (operator.gt, operator.lt) else vector
        return result(left, right), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants the signature of what it returns
        if isinstance(left, _VectorType) or isinstance(right, _VectorType):
            return lambda left, right: apply(left, right)
        return None


def _add(builder: Any, left: Any, right: Any) -> Any:
    if isinstance(left.type.element, ir.IntType):
        return builder.add(left, right)
    return builder.fadd(left, right, flags=["contract"])


_define(operator.add, _add)
_define(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=["contract"]))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=["contract"]))
_define(operator.truediv, lambda builder, left, right: builder.fdiv(left, right))
_define(operator.gt, lambda builder, left, right: builder.fcmp_ordered(">", left, right))
_define(operator.lt, lambda builder, left, right: builder.fcmp_ordered("<", left, right))
