# Alerts on the metrics of `ibfabric watch`. Add this file to `rule_files` in prometheus.yml.
# The first expects the scrape job to be called `ibfabric`.
groups:
  - name: ibfabric-monitor
    rules:
      - alert: IbfabricUnreachable
        expr: up{job="ibfabric"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "ibfabric on {{ $labels.instance }} cannot be scraped"

      - alert: IbfabricBlind
        expr: ibfabric_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "ibfabric on {{ $labels.instance }} cannot see its fabric"
          description: Its port has no link, its driver is gone, or it has stopped. Run `ibfabric stat --explain` there.

      - alert: IbfabricStale
        expr: time() - ibfabric_sweep_timestamp_seconds > 120 + 3 * ibfabric_sweep_interval_seconds
        labels: { severity: warning }
        annotations:
          summary: "ibfabric on {{ $labels.instance }} has stopped sweeping"

      - alert: IbfabricSkipsSweeps
        expr: rate(ibfabric_sweeps_skipped_total[15m]) > 0.25 * rate(ibfabric_sweeps_total[15m])
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "ibfabric on {{ $labels.instance }} cannot keep its interval"
          description: Give it a longer one with -i.

      - alert: IbfabricPortsUnread
        expr: ibfabric_unread_ports > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The counters of {{ $value }} ports cannot be read"
          description: ibfabric_port_unread has each port, with the cause.

  # Those that go by a fault's start follow the events, and so leave out known faults and what lies outside -w.
  - name: ibfabric-fabric
    rules:
      - alert: InfinibandNoSubnetManager
        expr: ibfabric_fault_start_timestamp_seconds{kind="no-master"}
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No subnet manager is master
          description: Running jobs go on, but no port comes up and nothing is routed around a failure.

      # A host that reboots is back before this.
      - alert: InfinibandNodeMissing
        expr: ibfabric_fault_start_timestamp_seconds{kind="node-missing"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.place }} is missing"

      - alert: InfinibandLinkDown
        expr: ibfabric_fault_start_timestamp_seconds{kind="link-down"}
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.place }} is down"

      - alert: InfinibandManyLinksDown
        expr: count without (guid, port, node, peer, peer_guid, peer_port) (ibfabric_link_state == 1 and ibfabric_link_state offset 10m == 4) >= 8
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} links have gone down within ten minutes"
          description: A switch or a rack may have lost power.

      - alert: InfinibandLinkFlapping
        expr: ibfabric_fault_start_timestamp_seconds{kind="flapping"}
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.place }} keeps going down"
          description: Reseat or replace the cable. Until then, disable one of its ports.

      - alert: InfinibandLinkDegraded
        expr: ibfabric_fault_start_timestamp_seconds{kind="rate-changed"}
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.place }} is slower than it was"

      # A single burst has ended before this.
      - alert: InfinibandLinkErrors
        expr: ibfabric_fault_start_timestamp_seconds{kind="errors"}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.place }} keeps gaining errors"
          description: Reseat the cable at both ends, and replace it if the errors go on.

      - alert: InfinibandDroppingPackets
        expr: ibfabric_fault_start_timestamp_seconds{kind="congestion", severity="warning"}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Packets keep being dropped on {{ $labels.place }}"
          description: Look beyond the port for a slow link or a stuck receiver.

      - alert: InfinibandFault
        expr: ibfabric_fault_start_timestamp_seconds{kind="fault"}
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.key }} on {{ $labels.place }}"
          description: Run `ibfabric check` for the evidence.

      - alert: InfinibandCounterSaturated
        expr: ibfabric_findings{code="counter-saturated", severity="warning"} > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "{{ $value }} cables have a counter that is stuck, and hides new errors"
          description: ibfabric_port_saturated has them. Run `ibfabric counters NODE --clear --keep-traffic`.

      # These are counted only with `watch --physical`.
      - alert: InfinibandPhysicalFault
        expr: ibfabric_findings{code=~"high-ber|module-alarm|firmware-mismatch", severity="warning"} > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} of {{ $labels.code }}"
          description: Run `ibfabric check --physical` for the places and the evidence.
