typedef struct {
  int firstEdge;
  int edgeCount;
} Node;

// One level of a breadth-first search. Racing writers all store the same values.
__kernel void bfs_level(__global const Node* nodes, __global const int* edges, __global const char* frontier,
                        __global const char* visited, __global char* next, __global int* depth, int level,
                        int count) {
  int id = get_global_id(0);
  if (id < count && frontier[id]) {
    for (int e = nodes[id].firstEdge; e < nodes[id].firstEdge + nodes[id].edgeCount; e++) {
      int neighbour = edges[e];
      if (!visited[neighbour]) {
        depth[neighbour] = level + 1;
        next[neighbour] = 1;
      }
    }
  }
}
