# Code generated from core/op by make generate. DO NOT EDIT.
