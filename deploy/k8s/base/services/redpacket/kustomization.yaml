resources: [../../template]
nameSuffix: -redpacket
labels: [{pairs: {app.kubernetes.io/component: redpacket}, includeSelectors: true}]
