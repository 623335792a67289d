// Binds a struct as a Python value: keyword construction, attributes, repr, ==, hash, copying and pickling.
#pragma once

#include <memory>
#include <new>
#include <span>
#include <type_traits>

#include "bindings.hpp"
#include "origami/model/fields.hpp"

namespace origami::python {

/// Adds the methods that depend only on the names in the class's `_fields`.
void add_value_methods(nb::handle record_class);

/// Raises TypeError, with the field's name, for an unknown field or a value of the wrong type.
void assign_fields(nb::handle record, const nb::dict& fields);

/// A tuple, because a list would suggest that changing it changes `items`.
template <class Item, class Items>
nb::typed<nb::tuple, Item, nb::ellipsis> copy_to_tuple(const Items& items) {
  return nb::tuple(nb::cast(std::vector<Item>(items.begin(), items.end())));
}

template <class List, class Item>
List copy_to_bounded_list(const std::vector<Item>& items) {
  List list;
  for (const Item& item : items) list.push_back(item);
  return list;
}

/// The enumerator that Python represents as None, if the enumeration has one.
template <class Enum>
constexpr std::optional<Enum> find_unset_enumerator() {
  if constexpr (requires { Enum::none; }) {
    return Enum::none;
  } else if constexpr (requires { Enum::None; }) {
    return Enum::None;
  } else if constexpr (requires { Enum::gfx942; }) {
    return Enum::Count;
  } else {
    return std::nullopt;
  }
}

/// A problem with one std::span field, and the storage that the span refers to. Copies share the storage.
template <class Problem>
struct owning_problem_t : Problem {
  std::shared_ptr<const void> list_storage;
};

template <class Record, class... Base>
class record_t : public nb::class_<Record, Base...> {
 public:
  /// `make_default` returns the value before any field is assigned.
  record_t(
      nb::module_& module, const char* name, const char* doc, Record (*make_default)() = [] { return Record{}; })
      : nb::class_<Record, Base...>(module, name, doc) {
    const auto construct = [make_default](Record* self, const nb::dict& fields) {
      const nb::object record = nb::cast(make_default());
      assign_fields(record, fields);
      new (self) Record(*nb::inst_ptr<Record>(record));
    };
    this->def("__init__", [make_default](Record* self) { new (self) Record(make_default()); });
    this->def(
        "__init__", [construct](Record* self, const nb::kwargs& fields) { construct(self, fields); }, "fields"_a,
        "Takes any of the attributes by keyword.");
    this->def("__setstate__", construct);
    (field_names_.extend(nb::type<Base>().attr("_fields")), ...);
    this->attr("_fields") = field_names_;
    add_value_methods(this->ptr());
  }

  /// Reading a struct gives a live view of it, and assigning one copies it.
  template <class Value, class Owner>
  record_t& add_field(const char* name, Value Owner::* member, const char* doc = "") {
    if constexpr (std::is_enum_v<Value>) {
      return add_enum_field<Value>(name, member, doc);
    } else if constexpr (std::is_same_v<Value, bool>) {
      return add_property(
          name, [member](const Record& record) { return record.*member; },
          [member](Record& record, std::variant<bool, int> flag) {
            record.*member = std::visit([](auto value) { return static_cast<bool>(value); }, flag);
          },
          doc);
    } else {
      field_names_.append(name);
      this->def_rw(name, member, doc);
      return *this;
    }
  }

  /// For an owning_problem_t. Reading gives a tuple of copies.
  template <class Item, class Owner>
  record_t& add_field(const char* name, std::span<const Item> Owner::* member, const char* doc = "") {
    return add_property(
        name, [member](const Record& record) { return copy_to_tuple<Item>(record.*member); },
        [member](Record& record, std::vector<Item> items) {
          const auto storage = std::make_shared<const std::vector<Item>>(std::move(items));
          record.*member = *storage;
          record.list_storage = storage;
        },
        doc);
  }

  /// Adds the direct members that a field table declares.
  template <class... Fields>
  record_t& add_fields(const field_table_t<Fields...>& table) {
    table.for_each([this]<class Field>(const Field& field) {
      if constexpr (Field::is_attribute) add_table_field(field);
    });
    return *this;
  }

  template <class Get, class Set>
  record_t& add_property(const char* name, Get get, Set set, const char* doc = "") {
    field_names_.append(name);
    this->def_prop_rw(name, get, set, doc);
    return *this;
  }

 private:
  template <auto Member>
  void add_table_field(const field_t<Member>& field) {
    const field_info_t& info = field.info;
    std::string doc(info.description);
    if (!info.unit.empty()) doc.append(", in ").append(info.unit);
    add_field(std::string(info.get_member_name()).c_str(), Member, doc.append(doc.empty() ? "" : ".").c_str());
  }

  template <class Enum>
  record_t& add_enum_field(const char* name, Enum Record::* member, const char* doc) {
    if constexpr (find_unset_enumerator<Enum>().has_value()) {
      constexpr Enum unset = *find_unset_enumerator<Enum>();
      return add_property(
          name,
          [member](const Record& record) {
            return record.*member == unset ? std::nullopt : std::optional(record.*member);
          },
          [member](Record& record, const std::optional<choice_t<Enum>>& choice) {
            record.*member = choice ? parse_choice<Enum>(*choice) : unset;
          },
          doc);
    } else {
      return add_property(
          name, [member](const Record& record) { return record.*member; },
          [member](Record& record, const choice_t<Enum>& choice) { record.*member = parse_choice<Enum>(choice); }, doc);
    }
  }

  nb::list field_names_;
};

}  // namespace origami::python
