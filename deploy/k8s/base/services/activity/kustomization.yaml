resources: [../../template]
nameSuffix: -activity
labels: [{pairs: {app.kubernetes.io/component: activity}, includeSelectors: true}]
