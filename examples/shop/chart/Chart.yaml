apiVersion: v2
name: payments
description: The shop's payment service
version: 1.0.0
