import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import { CfnOutput, CfnStack, Stack, Stage, Token } from "aws-cdk-lib/core";
import { Construct } from "constructs";
import { programPath } from "./program.js";

export interface RingKVStackProps {
  /** The SHA-256 of the admin token, in hex. Never give the token itself. */
  readonly adminTokenSha256: string;
  /**
   * Other stack parameters, by the template's names, such as `{ MemorySize: 1024 }`. They may refer
   * to your resources, except `Architecture` and `EnableFunctionUrl`, which must be plain values.
   */
  readonly parameters?: Readonly<Record<string, string | number | boolean>>;
}

/**
 * A ringkv store, as a nested stack of ringkv's own template. Its table and bucket outlive it.
 * In a scope that is in no stack, such as the App, it makes a stack to be nested in.
 * Changing its id or scope makes a new, empty store.
 */
export class RingKVStack extends Construct {
  /** The store's base URL. */
  readonly url: string;
  private readonly nested: CfnStack;

  constructor(scope: Construct, id: string, props: RingKVStackProps) {
    super(scope, id);
    const home = this.node.scopes.some((outer) => Stack.isStack(outer)) ? this : new Stack(this, "Stack");
    const given = Object.entries({ ...props.parameters, AdminTokenSha256: props.adminTokenSha256 });
    const parameters = Object.fromEntries(given.map(([name, value]) => [name, parameterText(name, value)]));

    const folder = join(Stage.of(this)?.outdir ?? "cdk.out", `ringkv.${this.node.addr}`);
    writeBundle(folder, parameters);
    const asset = (name: string) => new Asset(home, name, { path: join(folder, name) });
    const kv = asset("kv.zip");
    this.nested = new CfnStack(home, "Store", {
      templateUrl: asset("template.yaml").httpUrl,
      parameters: {
        ...parameters,
        CodeBucket: kv.s3BucketName,
        KVFunctionKey: kv.s3ObjectKey,
        ChangesFunctionKey: asset("changes.zip").s3ObjectKey,
      },
    });
    this.url = this.output("Url");
    new CfnOutput(home, "Url", { value: this.url });
  }

  /** Returns one of the stack's outputs, such as "FunctionName" or "QueueUrl". */
  output(name: string): string {
    return this.nested.getAtt(`Outputs.${name}`).toString();
  }
}

function parameterText(name: string, value: string | number | boolean | undefined): string {
  if (value === undefined) throw new Error(`The ringkv parameter ${name} is undefined`);
  return Token.isUnresolved(value) ? Token.asString(value) : String(value);
}

/** Has the program write the template and the zips. It checks the parameters that are known before the deploy. */
function writeBundle(folder: string, parameters: Record<string, string>): void {
  const settings = Object.entries(parameters)
    .filter(([, value]) => !Token.isUnresolved(value))
    .map(([name, value]) => `${name}=${value}`);
  const run = spawnSync(programPath(), ["bundle", "--", folder, ...settings], { encoding: "utf8" });
  if (run.status !== 0) throw run.error ?? new Error(run.stderr.trim());
}
