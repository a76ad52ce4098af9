# Nine groups of 8 servers, with one cable between each pair. A spread ring sends all of a group's traffic to the next
# group. See docs/studies.md.
fabric:
  kind: dragonfly
  groups: 9
  group: {shape: all-to-all, switches: 4}
  endpoints_per_switch: 2
  global_ports_per_switch: 2
  links_per_arc: 1
job:
  algorithms: ring
  sizes: 720MB
  placement: spread
simulation:
  pacing: lockstep
