# Helm values for prometheus-adapter: each pod's mean wait for a spotter over the last minute, in seconds.
rules:
  custom:
    - seriesQuery: nv_inference_queue_duration_us{model="spotter",namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name: {matches: ^.*$, as: signspot_queue_seconds}
      metricsQuery: >-
        sum(rate(nv_inference_queue_duration_us{model="spotter",<<.LabelMatchers>>}[1m])) by (<<.GroupBy>>) / 1e6
        / clamp_min(sum(rate(nv_inference_request_success{model="spotter",<<.LabelMatchers>>}[1m])) by (<<.GroupBy>>), 0.01)
