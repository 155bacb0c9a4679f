resources: [../../template]
nameSuffix: -strategy
labels: [{pairs: {app.kubernetes.io/component: strategy}, includeSelectors: true}]
