# promtool test rules alerts.test.yml
#
# Each alert fires when it should, and not before. `ALERTS` is asked, so that a case also fails if
# another alert fires.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy fabric, with a reboot, a burst of errors and a sweep that was skipped
    interval: 1m
    input_series:
      - { series: 'up{job="ibfabric"}', values: 1x90 }
      - { series: ibfabric_up, values: 1x90 }
      - { series: ibfabric_sweep_timestamp_seconds, values: 0+60x90 }
      - { series: ibfabric_sweep_interval_seconds, values: 5x90 }
      - { series: ibfabric_sweeps_total, values: 0+12x90 }
      - { series: ibfabric_sweeps_skipped_total, values: 0x10 1x80 }
      - { series: ibfabric_unread_ports, values: 0x5 1 0x84 }
      - { series: 'ibfabric_findings{code="counter-saturated", severity="warning"}', values: 0x90 }
      - { series: 'ibfabric_link_state{port="1"}', values: 4x10 1x9 4x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="node-missing"}', values: _x11 660x9 stale }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="errors"}', values: _x30 1800x1 stale }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="congestion", severity="info"}', values: 0x90 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[90m])', eval_time: 90m, exp_samples: [] }

  - name: the monitor's own troubles
    interval: 1m
    input_series:
      - { series: 'up{job="ibfabric", instance="a"}', values: 0x40 }
      - { series: 'up{job="other", instance="z"}', values: 0x40 }
      - { series: 'ibfabric_up{instance="b"}', values: 0x40 }
      - { series: 'ibfabric_sweep_timestamp_seconds{instance="c"}', values: 0x40 }
      - { series: 'ibfabric_sweep_interval_seconds{instance="c"}', values: 5x40 }
      - { series: 'ibfabric_sweeps_total{instance="d"}', values: 0+30x40 }
      - { series: 'ibfabric_sweeps_skipped_total{instance="d"}', values: 0+30x40 }
      - { series: 'ibfabric_unread_ports{instance="e"}', values: 40x40 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 1m, exp_samples: [] }
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="IbfabricUnreachable", instance="a"}', value: 1 }
          - { labels: '{alertname="IbfabricBlind", instance="b"}', value: 1 }
          - { labels: '{alertname="IbfabricStale", instance="c"}', value: 1 }
          - { labels: '{alertname="IbfabricSkipsSweeps", instance="d"}', value: 1 }
          - { labels: '{alertname="IbfabricPortsUnread", instance="e"}', value: 1 }

  - name: faults that last
    interval: 1m
    input_series:
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="no-master"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="node-missing", place="node07 mlx5_0"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="link-down"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="flapping"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="rate-changed"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="errors"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="congestion", severity="warning"}', values: 0x70 }
      - { series: 'ibfabric_fault_start_timestamp_seconds{kind="fault"}', values: 0x70 }
      - { series: 'ibfabric_findings{code="counter-saturated", severity="warning"}', values: 2x70 }
      - { series: 'ibfabric_findings{code="high-ber", severity="warning"}', values: 1x70 }
      - { series: 'ibfabric_findings{code="module-alarm", severity="warning"}', values: 0x70 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 0m
        exp_samples:
          - { labels: '{alertname="InfinibandLinkFlapping"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 61m
        exp_samples:
          - { labels: '{alertname="InfinibandNoSubnetManager"}', value: 1 }
          - { labels: '{alertname="InfinibandNodeMissing"}', value: 1 }
          - { labels: '{alertname="InfinibandLinkDown"}', value: 1 }
          - { labels: '{alertname="InfinibandLinkFlapping"}', value: 1 }
          - { labels: '{alertname="InfinibandLinkDegraded"}', value: 1 }
          - { labels: '{alertname="InfinibandLinkErrors"}', value: 1 }
          - { labels: '{alertname="InfinibandDroppingPackets"}', value: 1 }
          - { labels: '{alertname="InfinibandFault"}', value: 1 }
          - { labels: '{alertname="InfinibandCounterSaturated"}', value: 1 }
          - { labels: '{alertname="InfinibandPhysicalFault"}', value: 1 }
    alert_rule_test:
      - alertname: InfinibandNodeMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, kind: node-missing, place: node07 mlx5_0 }
            exp_annotations: { summary: node07 mlx5_0 is missing }

  - name: a switch dies, beside a link that was down already
    interval: 1m
    input_series:
      - { series: 'ibfabric_link_state{instance="a", port="1"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="2"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="3"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="4"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="5"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="6"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="7"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="8"}', values: 4x15 1x30 }
      - { series: 'ibfabric_link_state{instance="a", port="9"}', values: 1x45 }
    alert_rule_test:
      - { alertname: InfinibandManyLinksDown, eval_time: 15m, exp_alerts: [] }
      - alertname: InfinibandManyLinksDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: 8 links have gone down within ten minutes
              description: A switch or a rack may have lost power.
