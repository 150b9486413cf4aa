"""Functions in LLVM's language that each kernel gets in place of numba's."""

from sentrank.jit.runtime import UNPICKLER

_UNPICKLING = f"""
@{UNPICKLER} = external global i8
declare i8* @PyBytes_FromStringAndSize(i8*, i64)
declare i8* @PyObject_CallFunctionObjArgs(i8*, ...)
declare void @Py_DecRef(i8*)

define i8* @numba_unpickle(i8* %data, i32 %size, i8* %hash) noinline {{
  %length = zext i32 %size to i64
  %bytes = call i8* @PyBytes_FromStringAndSize(i8* %data, i64 %length)
  %value = call i8* (i8*, ...) @PyObject_CallFunctionObjArgs(i8* @{UNPICKLER}, i8* %bytes, i8* null)
  call void @Py_DecRef(i8* %bytes)
  ret i8* %value
}}"""

# No two threads share a count of references, as each call wraps its arguments anew. numba's own
# counts are atomic, which costs the default method a fortieth of its time.
_COUNTING = """
declare void @NRT_MemInfo_call_dtor(i8*)

define void @NRT_incref(i8* %memory) noinline {
  %none = icmp eq i8* %memory, null
  br i1 %none, label %done, label %count
count:
  %at = bitcast i8* %memory to i64*
  %before = load i64, i64* %at
  %after = add i64 %before, 1
  store i64 %after, i64* %at
  br label %done
done:
  ret void
}

define void @NRT_decref(i8* %memory) noinline {
  %none = icmp eq i8* %memory, null
  br i1 %none, label %done, label %count
count:
  %at = bitcast i8* %memory to i64*
  %before = load i64, i64* %at
  %after = sub i64 %before, 1
  store i64 %after, i64* %at
  %last = icmp eq i64 %after, 0
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(i8* %memory)
  br label %done
done:
  ret void
}"""

# A kernel checks no bounds, so it must get the arrays that it was compiled for. numba's dispatcher
# would take longer to type a named tuple than a kernel takes for a short text.
# An array's struct has 5 numbers, and 2 for each of up to 64 dimensions. In numpy's object, the
# dimensions, type and flags lie 8, 40 and 48 bytes after the header; in a type, the kind and the
# byte order lie 8 and 10 bytes after it.
_HEADER = object.__basicsize__
_TAKING = f"""
declare i32 @NRT_adapt_ndarray_from_python(i8*, i8*)

define zeroext i8 @sentrank_take_array(i8* %array, i8* %into, i8 %kind, i64 %size) noinline {{
  %room = alloca [133 x i64]
  %target = bitcast i8* %into to [7 x i64]*
  store [7 x i64] zeroinitializer, [7 x i64]* %target
  %none = icmp eq i8* %array, null
  br i1 %none, label %refuse, label %adapt
adapt:
  %bytes = bitcast [133 x i64]* %room to i8*
  %error = call i32 @NRT_adapt_ndarray_from_python(i8* %array, i8* %bytes)
  %other = icmp ne i32 %error, 0
  br i1 %other, label %refuse, label %check
check:
  %source = bitcast [133 x i64]* %room to [7 x i64]*
  %view = load [7 x i64], [7 x i64]* %source
  store [7 x i64] %view, [7 x i64]* %target
  %dimensions.at = getelementptr i8, i8* %array, i64 {_HEADER + 8}
  %type.byte = getelementptr i8, i8* %array, i64 {_HEADER + 40}
  %flags.at = getelementptr i8, i8* %array, i64 {_HEADER + 48}
  %type.at = bitcast i8* %type.byte to i8**
  %type = load i8*, i8** %type.at
  %kind.at = getelementptr i8, i8* %type, i64 {_HEADER + 8}
  %order.at = getelementptr i8, i8* %type, i64 {_HEADER + 10}
  %dimensions = load i8, i8* %dimensions.at
  %flags = load i8, i8* %flags.at
  %own.kind = load i8, i8* %kind.at
  %order = load i8, i8* %order.at
  %own.size = extractvalue [7 x i64] %view, 3
  %flat = icmp eq i8 %dimensions, 1
  %contiguous = trunc i8 %flags to i1
  %same.kind = icmp eq i8 %own.kind, %kind
  %same.size = icmp eq i64 %own.size, %size
  %little = icmp ne i8 %order, {ord(">")}
  %layout = and i1 %flat, %contiguous
  %element = and i1 %same.kind, %same.size
  %both = and i1 %layout, %element
  %all = and i1 %both, %little
  %result = zext i1 %all to i8
  ret i8 %result
refuse:
  ret i8 0
}}"""

TAKE_ARRAY = "sentrank_take_array"
NAMES = ("numba_unpickle", "NRT_incref", "NRT_decref", TAKE_ARRAY)
CODE = _UNPICKLING + _COUNTING + _TAKING
