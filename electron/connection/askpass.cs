// askpass.sh for Windows, where only a program can take the server's text as an argument safely.
using System;
using System.Net.Sockets;
using System.Text;

static class Askpass {
  static string Variable(string name) { return Environment.GetEnvironmentVariable(name); }

  static int Main(string[] args) {
    var stream = new TcpClient("127.0.0.1", int.Parse(Variable("JOBDECK_ASKPASS_PORT"))).GetStream();
    var question = Encoding.UTF8.GetBytes(
      Variable("JOBDECK_ASKPASS_TOKEN") + "\n" + Variable("SSH_ASKPASS_PROMPT") + "\n" + string.Join(" ", args) + "\0");
    stream.Write(question, 0, question.Length);
    var answer = new System.IO.MemoryStream();
    stream.CopyTo(answer);
    answer.WriteTo(Console.OpenStandardOutput());
    return answer.Length > 0 ? 0 : 1;
  }
}
