// Stream capture on one stream, the graphs that it makes, and the calls that it forbids.
// The manual does not list the "potentially unsafe" calls, so API_UNSAFE marks every one that might be meant.
#include <utility>

#include "runtime.hpp"

namespace ptxrun {
namespace {

struct Graph {
  const Context* context;
  std::vector<Node> nodes;
};

struct Capture {
  StreamIdentity stream;
  cudaStreamCaptureMode mode;
  std::thread::id thread;
  std::vector<Node> nodes;
  bool invalidated = false;
};

struct Graphs {
  std::map<u64, Capture> captures;  // by stream
  std::map<u64, Graph> graphs, instances;
  u64 counter = 0;
};
Graphs& graphs() { return immortal<Graphs>(); }

thread_local cudaStreamCaptureMode thread_capture_mode = cudaStreamCaptureModeGlobal;

Capture* find_capture(u64 stream_id) {
  auto found = graphs().captures.find(stream_id);
  return found == graphs().captures.end() ? nullptr : &found->second;
}

Graph& find_graph(std::map<u64, Graph>& table, const void* handle) {
  require(table.contains(u64(handle)), "not a live graph");
  return table[u64(handle)];
}

u64 add_graph(std::map<u64, Graph>& table, Graph graph) {
  table[++graphs().counter] = std::move(graph);
  return graphs().counter;
}

void forbid(cudaError_t code, const char* reason, const std::function<bool(const Capture&)>& conflicts) {
  bool broken = false;
  for (auto& [id, capture] : graphs().captures)
    if (conflicts(capture)) broken = capture.invalidated = true;
  require(!broken, reason, code);
}

// Whether the legacy stream of `context` would have to wait for captured work.
bool holds_up_legacy_stream(const Capture& capture, const Context& context) {
  return capture.stream.context == &context && capture.stream.is_blocking;
}

void check_mode(cudaStreamCaptureMode mode) { require(unsigned(mode) <= cudaStreamCaptureModeRelaxed, "unknown mode"); }

}  // namespace

void forbid_unsafe_call() {
  if (thread_capture_mode == cudaStreamCaptureModeRelaxed) return;
  forbid(cudaErrorStreamCaptureUnsupported, "not allowed during a stream capture", [](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && thread_capture_mode == cudaStreamCaptureModeGlobal;
  });
}

void forbid_legacy_stream(const Context& context) {
  forbid_unsafe_call();
  forbid(cudaErrorStreamCaptureImplicit, "the legacy stream would wait for a capturing stream",
         [&](const Capture& capture) { return holds_up_legacy_stream(capture, context); });
}

void forbid_capture_in(const Context& context) {
  forbid(cudaErrorStreamCaptureUnsupported, "a stream of this context is capturing",
         [&](const Capture& capture) { return capture.stream.context == &context; });
}

void forbid_capture_in(u64 stream_id, cudaError_t code, const char* reason) {
  forbid(code, reason, [&](const Capture& capture) { return capture.stream.id == stream_id; });
}

void drop_capture(u64 stream_id) { graphs().captures.erase(stream_id); }

bool is_capturing(cudaStream_t stream) {
  const Capture* capture = find_capture(identify(stream).id);
  require(!capture || !capture->invalidated, "", cudaErrorStreamCaptureInvalidated);
  return capture != nullptr;
}

void submit(cudaStream_t stream, Node node) {
  if (is_capturing(stream)) {
    find_capture(identify(stream).id)->nodes.push_back(std::move(node));
  } else {
    node(stream);
  }
}

}  // namespace ptxrun

using namespace ptxrun;

// It binds a context: the manual does not promise otherwise.
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, Needs::binding, [&] {
    check_mode(out(mode));
    std::swap(*mode, thread_capture_mode);
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return API({
    check_mode(mode);
    StreamIdentity stream = identify(handle);
    require(!stream.is_legacy, "the legacy stream cannot be captured", cudaErrorStreamCaptureUnsupported);
    require(!find_capture(stream.id), "the stream is capturing already", cudaErrorIllegalState);
    graphs().captures[stream.id] = {stream, mode, std::this_thread::get_id()};
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return API({
    out(graph) = nullptr;
    u64 id = identify(handle).id;
    require(find_capture(id), "the stream is not capturing", cudaErrorIllegalState);
    Capture capture = std::move(*find_capture(id));
    drop_capture(id);
    require(capture.mode == cudaStreamCaptureModeRelaxed || capture.thread == std::this_thread::get_id(),
            "another thread began the capture", cudaErrorStreamCaptureWrongThread);
    require(!capture.invalidated, "", cudaErrorStreamCaptureInvalidated);
    *graph = cudaGraph_t(add_graph(graphs().graphs, {capture.stream.context, std::move(capture.nodes)}));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return API({
    StreamIdentity stream = identify(handle);
    for (auto& [id, capture] : graphs().captures)
      require(!stream.is_legacy || !holds_up_legacy_stream(capture, *stream.context), "",
              cudaErrorStreamCaptureImplicit);
    const Capture* capture = find_capture(stream.id);
    out(status) = !capture               ? cudaStreamCaptureStatusNone
                  : capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive;
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  if (nodes) fatal("cudaGraphGetNodes: only the count is implemented");
  return API(out(count) = find_graph(graphs().graphs, graph).nodes.size());
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long flags) {
  if (flags) fatal("cudaGraphInstantiate: flags are not implemented");
  return API_UNSAFE(out(instance) = cudaGraphExec_t(add_graph(graphs().instances, find_graph(graphs().graphs, graph))));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  return API({
    Graph& graph = find_graph(graphs().instances, instance);
    require(&stream_context(stream) == graph.context, "the graph belongs to another context");
    for (const Node& node : graph.nodes) submit(stream, node);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return API(find_graph(graphs().graphs, graph); graphs().graphs.erase(u64(graph)));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return API(find_graph(graphs().instances, instance); graphs().instances.erase(u64(instance)));
}
