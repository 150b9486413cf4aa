"""Functions in LLVM's language that each kernel gets in place of numba's."""

from sentrank.jit.runtime import ARRAY_CLASS, UNPICKLER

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

# No two threads share a count of references, as only the arrays that a call makes have one.
# numba's own counts are atomic, which costs the default method a fortieth of its time.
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
# The caller holds the arguments, so they are only borrowed, and get no count of references.
# In numpy's object, the data, dimensions, shape, type and flags lie 0, 8, 16, 40 and 48 bytes after
# the header; in a type, its letter and its byte order lie 9 and 10 bytes after it.
_HEADER = object.__basicsize__
_TAKING = f"""
@{ARRAY_CLASS} = external global i8
declare i32 @PyType_IsSubtype(i8*, i8*)

define internal i8* @sentrank_pointer_at(i8* %object, i64 %offset) alwaysinline {{
  %byte = getelementptr i8, i8* %object, i64 %offset
  %at = bitcast i8* %byte to i8**
  %pointer = load i8*, i8** %at
  ret i8* %pointer
}}

define internal i8 @sentrank_byte_at(i8* %object, i64 %offset) alwaysinline {{
  %at = getelementptr i8, i8* %object, i64 %offset
  %byte = load i8, i8* %at
  ret i8 %byte
}}

define zeroext i8 @sentrank_take_array(i8* %array, i8* %into, i8 %letter, i8 %synonym, i64 %size)
    noinline {{
  %target = bitcast i8* %into to [7 x i64]*
  store [7 x i64] zeroinitializer, [7 x i64]* %target
  %none = icmp eq i8* %array, null
  br i1 %none, label %refuse, label %classify
classify:
  %class = call i8* @sentrank_pointer_at(i8* %array, i64 {_HEADER - 8})
  %plain = icmp eq i8* %class, @{ARRAY_CLASS}
  br i1 %plain, label %check, label %descend
descend:
  %derived = call i32 @PyType_IsSubtype(i8* %class, i8* @{ARRAY_CLASS})
  %other = icmp eq i32 %derived, 0
  br i1 %other, label %refuse, label %check
check:
  %dimensions = call i8 @sentrank_byte_at(i8* %array, i64 {_HEADER + 8})
  %shape = call i8* @sentrank_pointer_at(i8* %array, i64 {_HEADER + 16})
  %type = call i8* @sentrank_pointer_at(i8* %array, i64 {_HEADER + 40})
  %flags = call i8 @sentrank_byte_at(i8* %array, i64 {_HEADER + 48})
  %own = call i8 @sentrank_byte_at(i8* %type, i64 {_HEADER + 9})
  %order = call i8 @sentrank_byte_at(i8* %type, i64 {_HEADER + 10})
  %flat = icmp eq i8 %dimensions, 1
  %contiguous = trunc i8 %flags to i1
  %same = icmp eq i8 %own, %letter
  %alike = icmp eq i8 %own, %synonym
  %little = icmp ne i8 %order, {ord(">")}
  %layout = and i1 %flat, %contiguous
  %element = or i1 %same, %alike
  %both = and i1 %layout, %element
  %all = and i1 %both, %little
  br i1 %all, label %view, label %refuse
view:
  %length.at = bitcast i8* %shape to i64*
  %length = load i64, i64* %length.at
  %data = call i8* @sentrank_pointer_at(i8* %array, i64 {_HEADER})
  %address = ptrtoint i8* %data to i64
  %counted = insertvalue [7 x i64] zeroinitializer, i64 %length, 2
  %sized = insertvalue [7 x i64] %counted, i64 %size, 3
  %placed = insertvalue [7 x i64] %sized, i64 %address, 4
  %shaped = insertvalue [7 x i64] %placed, i64 %length, 5
  %strided = insertvalue [7 x i64] %shaped, i64 %size, 6
  store [7 x i64] %strided, [7 x i64]* %target
  ret i8 1
refuse:
  ret i8 0
}}"""

TAKE_ARRAY = "sentrank_take_array"
NAMES = ("numba_unpickle", "NRT_incref", "NRT_decref", TAKE_ARRAY)
CODE = _UNPICKLING + _COUNTING + _TAKING
