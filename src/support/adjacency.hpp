#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace sassert {

// The edges of a graph by the node that they leave, in two allocations rather than one for each node.
class Adjacency {
 public:
  struct Edge {
    uint32_t from = 0;
    uint32_t to = 0;
  };

  Adjacency() = default;
  // Each node's edges keep their order.
  Adjacency(size_t nodes, std::span<const Edge> edges) : starts_(nodes + 1), targets_(edges.size()) {
    for (const Edge edge : edges) ++starts_[edge.from];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) targets_[--starts_[edge->from]] = edge->to;
  }

  bool empty() const { return starts_.empty(); }
  size_t size() const { return empty() ? 0 : starts_.size() - 1; }
  std::span<const uint32_t> operator[](size_t node) const {
    return std::span(targets_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> targets_;
};

}  // namespace sassert
