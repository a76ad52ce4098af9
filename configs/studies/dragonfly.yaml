# Nine groups of 8 servers, with one cable between each pair. Every rank sends 720 MB. See docs/studies.md.
fabric:
  kind: dragonfly
  groups: 9
  group: {shape: all-to-all, switches: 4}
  endpoints_per_switch: 2
  global_ports_per_switch: 2
  links_per_arc: 1
workload:
  traffic: {pattern: uniform, size: 720MB}
