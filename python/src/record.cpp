#include "record.hpp"

namespace origami::python {
namespace {

nb::dict get_fields(nb::handle record) {
  nb::dict fields;
  for (const nb::handle name : record.attr("_fields")) fields[name] = record.attr(name);
  return fields;
}

/// Omits the fields that have their default value.
nb::str format_record(nb::handle record) {
  const nb::dict defaults = get_fields(record.type()());
  nb::list parts;
  for (const auto [name, value] : get_fields(record)) {
    if (value.equal(defaults[name])) continue;
    // Only an enumerator has a `value`, and its str() is the expression that evaluates to it.
    parts.append(nb::str(nb::hasattr(value, "value") ? "{}={!s}" : "{}={!r}").format(name, value));
  }
  return nb::str("{}({})").format(record.type().attr("__name__"), join_names(parts));
}

bool are_equal(nb::handle lhs, nb::handle rhs) {
  return lhs.type().is(rhs.type()) && get_fields(lhs).equal(get_fields(rhs));
}

Py_hash_t compute_hash(nb::handle record) { return nb::hash(nb::tuple(get_fields(record).values())); }

}  // namespace

void add_value_methods(nb::handle record_class) {
  const auto add_method = [&](const char* name, auto method, const auto&... arguments) {
    nb::cpp_function_def(method, nb::scope(record_class), nb::name(name), nb::is_method(), arguments...);
  };
  add_method("__getstate__", get_fields);
  add_method("__repr__", format_record);
  add_method("__eq__", are_equal, "other"_a.none());
  add_method("__hash__", compute_hash);
}

void assign_fields(nb::handle record, const nb::dict& fields) {
  for (const auto [name, value] : fields) {
    try {
      nb::setattr(record, name, value);
    } catch (nb::python_error& cause) {
      const nb::object class_name = record.type().attr("__name__");
      if (cause.matches(PyExc_AttributeError)) {
        raise_type_error("{} has no field {!r}; it has {}", class_name, name, join_names(record.attr("_fields")));
      }
      if (!cause.matches(PyExc_TypeError)) throw;
      nb::raise_from(cause, PyExc_TypeError, "%S.%S cannot be %R", class_name.ptr(), name.ptr(), value.ptr());
    }
  }
}

}  // namespace origami::python
