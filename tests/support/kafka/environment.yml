# Runs Kafka on a machine that has no Java of its own.
name: penstock-java
channels: [conda-forge, nodefaults]
dependencies: [openjdk=25, maven]
