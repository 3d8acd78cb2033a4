#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <pugixml.hpp>
#include <sstream>

#include "report/style.hpp"

namespace sassert {

// An element of a page or drawing. Whatever text it is given stays text.
class Element {
 public:
  struct Attribute {
    Attribute(const char* own_name, std::string_view text) : name(own_name), value(printable(text)) {}
    Attribute(const char* own_name, double number) : name(own_name), value(fmt::format("{:.1f}", number)) {}

    const char* name;
    std::string value;
  };

  explicit Element(pugi::xml_node node) : node_(node) {}

  Element add(const char* tag, std::initializer_list<Attribute> attributes = {}) const {
    pugi::xml_node parent = node_;
    pugi::xml_node child = parent.append_child(tag);
    for (const Attribute& attribute : attributes) child.append_attribute(attribute.name) = attribute.value.c_str();
    return Element(child);
  }

  Element write(std::string_view text) const {
    pugi::xml_node parent = node_;
    parent.append_child(pugi::node_pcdata).set_value(printable(text).c_str());
    return *this;
  }

 private:
  pugi::xml_node node_;
};

// As HTML, in which an empty element still needs its closing tag.
inline std::string markup_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.print(text, "", pugi::format_raw | pugi::format_no_empty_element_tags);
  return text.str();
}

}  // namespace sassert
