resources: [../../template]
nameSuffix: -rebate
labels: [{pairs: {app.kubernetes.io/component: rebate}, includeSelectors: true}]
